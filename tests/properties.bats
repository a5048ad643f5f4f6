#!/usr/bin/env bats

load lib/common

@test "any chain of tools on any recording gives a sound one" {
	properties chains
}

@test "plain perf report shows any recording as before, or all that is left of it" {
	need_perf
	properties reports
}

@test "no damage makes a tool crash, hang or write an invalid stream" {
	properties damage
}

@test "no sample changes by being merged" {
	properties merges
}

@test "--where agrees with an independent evaluator" {
	properties expressions
}
