/* What a field of a record, or a part of an expression, comes to. */
#pragma once

#include "base/bytes.h"

enum value_type {
	VALUE_ABSENT,
	VALUE_INTEGER,
	VALUE_ADDRESS, /* an integer, shown in hexadecimal */
	VALUE_DATE,    /* an integer: nanoseconds since 1970 */
	VALUE_REAL,
	VALUE_TEXT,
	VALUE_BYTES,
	VALUE_LIST, /* `integer` items */
};

struct value {
	enum value_type type;
	union {
		__int128 integer;
		double real;
		struct bytes text;
	};
	const char *alias; /* a shorter name for a text */
	bool is_function;  /* then its short name is an alias too */
	uint64_t identity; /* unless 0: equal for a field's equal texts, so it can key a cache */
};

static inline bool is_integer_type(enum value_type type)
{
	return type >= VALUE_INTEGER && type <= VALUE_DATE;
}

static inline void value_set_integer(struct value *value, enum value_type type, __int128 integer)
{
	value->type = type;
	value->integer = integer;
}

static inline void value_set_measured_text(struct value *value, struct bytes text,
                                           uint64_t identity)
{
	value->type = VALUE_TEXT;
	value->text = text;
	value->identity = identity;
}

static inline void value_set_text(struct value *value, const char *text, uint64_t identity)
{
	value_set_measured_text(value, bytes_of_string(text), identity);
}
