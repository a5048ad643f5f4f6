/* Three functions that are compiled, for any architecture, and never run. */
long elsewhere(long value);
long innermost(long value);
long middle(long value);
long outermost(long value);

__attribute__((noinline)) long innermost(long value)
{
	return value * 3 + 1;
}

__attribute__((noinline)) long middle(long value)
{
	return innermost(value) + 1;
}

__attribute__((noinline)) long outermost(long value)
{
	return middle(value) + elsewhere(value);
}
