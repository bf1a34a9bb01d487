// Users' text. The locale is never set, so libc's multibyte functions do not know UTF-8.
#pragma once

#include <stdbool.h>
#include <stddef.h>

bool is_utf8(const char *text);

// Whether the byte is not the first of its character.
bool continues_character(char byte);

// The columns that the text takes, at one a character.
size_t text_columns(const char *text);

// Turns control characters into spaces, so that the text is safe to print. Returns it.
char *blank_controls(char *text);
