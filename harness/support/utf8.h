// Users' text. The locale is never set, so libc's multibyte functions do not know UTF-8.
#pragma once

#include <stdbool.h>
#include <stddef.h>

bool is_utf8(const char *text);

// Whether the byte is not the first of its character.
bool continues_character(char byte);

// The columns that the text takes, at one a character.
size_t text_columns(const char *text);

// Turns control characters into spaces, and in text that is not UTF-8 all but ASCII into question
// marks. Returns the text.
char *make_printable(char *text);
