#include "harness/analysis/sentence.h"

#include "harness/data/meaning.h"
#include "harness/support/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

Blank read_blank(const char *text) {
    int length = (int)strcspn(++text, "}"), owner_length = (int)strcspn(text, ":}");
    return owner_length == length
               ? (Blank){no_phrase, phrase("%.*s", length, text)}
               : (Blank){phrase("%.*s", owner_length, text),
                         phrase("%.*s", length - owner_length - 1, text + owner_length + 1)};
}

static const Row *find_owner(const char *owner, const Outcome *outcome) {
    for (size_t i = 0; i < outcome->point.count; i++) {
        const Row *row = outcome->point.at[i];
        if (is_measured(row) && !has_word("a b", owner) && same_text(row->variant, owner)) {
            return row;
        }
    }
    return same_text(owner, "a") ? outcome->a : same_text(owner, "b") ? outcome->b : NULL;
}

static Phrase describe_case(const Sweep *sweep, const Row *row, const char *name) {
    const Column *column = find_column(same_text(name, "name") ? "variant" : name);
    if (same_text(name, "at")) {
        return sweep_name_point(sweep, row);
    }
    if (has_word("x number", name)) {
        return *name == 'x' ? name_x(row) : phrase("%s", format_x(row).text);
    }
    if (column && column->is_text) {
        return phrase("%s", row_text(row, column));
    }
    Formatter format = has_word("value low high why", name) ? format_figure : formatter_for(name);
    return phrase("%s", format_if_known(row_figure(row, name), format).text);
}

// Speed is never praised without the error that it costs.
static Phrase describe_figures(const Sweep *sweep, const Row *a, const Row *b) {
    if (!a || !b) {
        return no_phrase;
    }
    return phrase("%s against %s %s at %s%s%s", format_figure(a->value).text,
                  format_figure(b->value).text, a->unit, sweep_name_point(sweep, a).text,
                  a->max_error > 0 ? ", with errors of up to " : "",
                  a->max_error > 0 ? phrase("%.2g", a->max_error).text : "");
}

static Phrase fill(Blank blank, const Sweep *sweep, const Outcome *outcome) {
    if (*blank.owner.text) {
        const Row *row = find_owner(blank.owner.text, outcome);
        return row ? describe_case(sweep, row, blank.name.text) : no_phrase;
    }
    size_t length = strlen(blank.name.text);
    for (size_t i = 0; i < outcome->blanks.count; i++) {
        const char *filled = outcome->blanks.items[i];
        if (strncmp(filled, blank.name.text, length) == 0 && filled[length] == '=') {
            return phrase("%s", filled + length + 1);
        }
    }
    return same_text(blank.name.text, "figures") ? describe_figures(sweep, outcome->a, outcome->b)
                                                 : no_phrase;
}

char *write_sentence(const char *wording, const Sweep *sweep, const Outcome *outcome) {
    char sentence[2048] = "";
    char *optional = NULL; // where the open bracket's text begins
    bool is_whole = true, is_optional_whole = true;
    for (const char *at = wording; *at; at++) {
        if (*at == '[') {
            optional = sentence + strlen(sentence);
            is_optional_whole = true;
        } else if (*at == ']' && optional) {
            *optional = (char)(is_optional_whole ? *optional : '\0');
            optional = NULL;
        } else if (*at == '{' && strchr(at, '}')) {
            Phrase text = fill(read_blank(at), sweep, outcome);
            *(optional ? &is_optional_whole : &is_whole) &= *text.text != '\0';
            append_text(sentence, sizeof sentence, "%s", text.text);
            at = strchr(at, '}');
        } else {
            append_text(sentence, sizeof sentence, "%c", *at);
        }
    }
    return is_whole ? must_have(strdup(make_printable(sentence))) : NULL;
}
