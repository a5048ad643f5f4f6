/* Inlined functions whose names are known, and a call that never returns. It is not run. */
#define INLINE static inline __attribute__((always_inline))

volatile long sink;

INLINE void store(long value)
{
	__asm__ volatile("storing: nop");
	sink = value;
}

INLINE void twice(long value)
{
	store(2 * value);
}

__attribute__((noinline, noreturn)) void serve(long value)
{
	for (;;)
		twice(value);
}

INLINE void hand_over(long value)
{
	serve(value);
}

__attribute__((noinline)) void caller(long value)
{
	hand_over(value + 1);
}

__attribute__((noinline)) void never_called(void)
{
	sink = 0;
}
