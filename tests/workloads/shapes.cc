/* Mangled names, templates and virtual calls. */
#include <algorithm>
#include <map>
#include <string>
#include <vector>

namespace shapes
{
struct Shape {
	virtual ~Shape() = default;
	virtual long area(long scale) const = 0;
};

template <typename Key, int Size> struct Grid : Shape {
	__attribute__((noinline)) long area(long scale) const override
	{
		std::map<Key, std::string> cells;
		std::vector<std::string> names;

		for (long i = 0; i < Size; i++)
			cells[i * scale % 1009] = std::to_string(i * scale);
		names.reserve(cells.size());
		for (const auto &cell : cells)
			names.push_back(cell.second);
		std::sort(names.begin(), names.end());
		return static_cast<long>(names.size());
	}
};
} // namespace shapes

int main()
{
	const shapes::Grid<long, 500> grid;
	const shapes::Shape *volatile shape = &grid;
	long total = 0;

	for (long scale = 1; scale < 1500; scale++)
		total += shape->area(scale);
	return total == 0;
}
