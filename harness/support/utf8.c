#include "harness/support/utf8.h"

#include <stdint.h>

bool is_utf8(const char *text) {
    static const uint32_t smallest[] = {0, 0x80, 0x800, 0x10000};
    for (const unsigned char *at = (const unsigned char *)text; *at;) {
        uint32_t code = *at++;
        if (code < 0x80) {
            continue;
        }
        if (code < 0xc0 || code >= 0xf8) {
            return false;
        }
        int following = code >= 0xf0 ? 3 : code >= 0xe0 ? 2 : 1;
        code &= 0x3fU >> following;
        for (int i = 0; i < following; i++, at++) {
            if ((*at & 0xc0) != 0x80) {
                return false;
            }
            code = code << 6 | (*at & 0x3f);
        }
        // Surrogates and the two non-characters that XML forbids would break a chart.
        if (code < smallest[following] || code > 0x10ffff || (code >= 0xd800 && code < 0xe000) ||
            code == 0xfffe || code == 0xffff) {
            return false;
        }
    }
    return true;
}

bool continues_character(char byte) {
    return ((unsigned char)byte & 0xc0) == 0x80;
}

size_t text_columns(const char *text) {
    size_t columns = 0;
    for (; *text; text++) {
        columns += !continues_character(*text);
    }
    return columns;
}

char *make_printable(char *text) {
    bool is_sound = is_utf8(text);
    for (char *at = text; *at; at++) {
        unsigned char byte = (unsigned char)*at;
        *at = (char)(byte < ' ' || byte == 0x7f ? ' ' : byte > 0x7f && !is_sound ? '?' : byte);
    }
    return text;
}
