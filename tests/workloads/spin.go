// A hot call three lines into its caller, for profile-guided optimisation to find.
package main

//go:noinline
func mix(value uint64) uint64 {
	return step(value) + step(value+1)
}

//go:noinline
func step(value uint64) uint64 {
	for i := 0; i < 200; i++ {
		value = value*6364136223846793005 + 1
	}
	return value
}

func main() {
	var sum uint64
	for i := uint64(0); i < 200000; i++ {
		sum += mix(i)
	}
	println(sum)
}
