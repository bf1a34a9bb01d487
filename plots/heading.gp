# The title, subtitle and legend, above all panels. They are drawn with the first one.

# A size at which the text fits the width, also in the wide face that stands in where Arial is missing.
fitted(text, size, width) = font(strlen(text) * 0.56 * size > width ? width / 0.56 / strlen(text) : size)

if (!narrow) {
    set label literal(title) at screen across(left), down(20) noenhanced textcolor rgb ink \
        font fitted(title, 15, chart_width - left - right)
    set label literal(subtitle) at screen across(left), down(40) noenhanced textcolor rgb faint_ink \
        font fitted(subtitle, 12, chart_width - left - right)
}

do for [entry = 1:(legend_lines ? entry_count : 0)] {
    entry_x = entry_lefts[entry]
    entry_y = down(legend_top + 19 * entry_lines[entry])
    if (has_curves) {
        set arrow from screen across(entry_x), entry_y to screen across(entry_x + 26), entry_y nohead \
            linecolor rgb colour(entry) linewidth line_width dashtype dashes(entry)
        set label '' at screen across(entry_x + 13), entry_y front \
            point pointtype point(entry) pointsize point_size(1) linecolor rgb colour(entry)
    } else {
        set object rectangle center screen across(entry_x + 19), entry_y \
            size screen across(14), 11.0 / chart_height noclip \
            fillcolor rgb colour(entry) fillstyle solid 0.85 noborder
    }
    set label literal(names[entry]) at screen across(entry_x + 31), entry_y \
        noenhanced textcolor rgb ink
}
