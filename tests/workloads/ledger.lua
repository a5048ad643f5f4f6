-- Formats, parses, sorts and groups records. lua_host.c runs it, and checksum() takes about 5%.
for round = 1, 550 do
	local lines = {}
	for i = 1, 1000 do
		lines[i] = string.format("account%d,%d,%.2f", i * 7919 % 331, round, i * 31 % 977 / 7)
	end
	local text = table.concat(lines, "\n")
	local rows, sums = {}, {}
	for name, day, amount in text:gmatch("(%w+),(%d+),([%d.]+)") do
		rows[#rows + 1] = { name = name:upper(), day = tonumber(day), amount = tonumber(amount) }
	end
	table.sort(rows, function(a, b) return a.amount < b.amount end)
	for _, row in ipairs(rows) do
		sums[row.name] = (sums[row.name] or 0) + row.amount
	end
	checksum(text:sub(1, #text * 3 // 4))
end
