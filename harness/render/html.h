// Writes text and tables as HTML. All text is escaped here.
#pragma once

#include "harness/render/table.h"
#include "harness/support/list.h"

// Safe in an element and in a double-quoted attribute.
void html_text(FILE *out, const char *text);

// `tag` may carry attributes: "p class=note".
void html_element(FILE *out, const char *tag, const char *text);

// An item for each line. Nothing if there are none.
void html_list(FILE *out, const char *class_name, const List *lines);

// Nothing if it has no lines. Frees the table.
void html_table(FILE *out, Table table);

// The SVG text, embedded. As an image it can neither run a script nor clash with another's ids.
// A narrow screen shows `narrow`.
void html_svg(FILE *out, const char *wide, const char *narrow, const char *description);
