// Template-heavy C++ for tools/bench: nearly all of its time is in nlohmann-json and std::regex.
// Usage: documents ROUNDS
#include <algorithm>
#include <fstream>
#include <iostream>
#include <map>
#include <nlohmann/json.hpp>
#include <regex>
#include <string>
#include <vector>

using nlohmann::json;

static json make_orders(int round)
{
	json orders = json::array();

	for (int i = 0; i < 200; i++) {
		std::string name = "user" + std::to_string(i * 7919 % (round + 101));

		orders.push_back(
			{ { "id", i },
		          { "mail", name + "@shop" + std::to_string(i % 7) + ".example" },
		          { "price", i * 1.37 },
		          { "items", { { { "count", i % 5 }, { "tags", { "a", name } } } } } });
	}
	return orders;
}

static size_t count_buyers(const json &orders)
{
	const std::regex mail("([a-z]+)([0-9]+)@(\\w+)\\.(example|test)");
	std::map<std::string, std::vector<double>> prices;
	std::smatch match;

	for (const json &order : orders) {
		const std::string text = order.at("mail").get<std::string>();

		if (std::regex_search(text, match, mail))
			prices[match[3]].push_back(order.at("price").get<double>());
	}
	for (auto &shop : prices)
		std::sort(shop.second.rbegin(), shop.second.rend());
	return prices.size();
}

int main(int argc, char **argv)
try {
	size_t total = 0;

	for (int round = 0; argc > 1 && round < std::stoi(argv[1]); round++) {
		// Through a file, so that some samples are in the kernel.
		std::ofstream("orders.json") << make_orders(round).dump(1);
		json orders = json::parse(std::ifstream("orders.json"));

		total += count_buyers(orders) + json::from_cbor(json::to_cbor(orders)).size();
	}
	std::cerr << total << '\n';
} catch (const std::exception &error) {
	std::cerr << error.what() << '\n';
	return 1;
}
