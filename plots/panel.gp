# Draws the panel whose number is in `panel`: its frame and marks here, then its curves or bars.

# `stats` passes over what lies outside the ranges.
unset logscale
set xrange [*:*]
set yrange [*:*]
stats data index sprintf('panel %d:', panel) \
    using (curve_count = int($1), mark_count = int($2), shape = int($3), y_name = strcol(4), \
    panel_title = strcol(5), 0) nooutput
stats data index y_name.' axis:' using (y_log = int($1), y_low = $2, y_high = $3, \
    y_tic_count = int($5), y_label = strcol(6), 0) nooutput
array y_tics[y_tic_count + 1]
array y_tic_labels[y_tic_count + 1]
if (y_tic_count) {
    stats data index y_name.' tics:' \
        using (y_tics[int($1)] = $2, y_tic_labels[int($1)] = strcol(3), 0) nooutput
}
curve_block(curve) = sprintf('curve %d.%d:', panel, curve)
array entries[curve_count + 1]
do for [curve = 1:curve_count] {
    stats data index curve_block(curve) using (entries[curve] = int($1), 0) nooutput
}
array kinds[mark_count + 1]
array mark_xs[mark_count + 1]
array mark_ys[mark_count + 1]
array mark_labels[mark_count + 1]
if (mark_count) {
    stats data index sprintf('marks %d:', panel) using (kinds[int($1)] = int($2), \
        mark_xs[int($1)] = $3, mark_ys[int($1)] = $4, mark_labels[int($1)] = strcol(5), 0) nooutput
}

in_first_column = (panel - 1) % columns == 0
panel_left = left + ((panel - 1) % columns) * (panel_width + gap)
panel_top = heading_height + ((panel - 1) / columns) * row_height + above_panel
set lmargin at screen across(panel_left)
set rmargin at screen across(panel_left + panel_width)
set tmargin at screen down(panel_top)
set bmargin at screen down(panel_top + panel_height(columns))
set label literal(panel_title) at screen across(panel_left), down(panel_top - 10) noenhanced \
    textcolor rgb ink font fitted(panel_title, 12.5, panel_width)

set yrange [y_low:y_high]
if (y_log) {
    set logscale y
}
set ytics ('' y_low 1)
do for [tic = 1:y_tic_count] {
    tic_label = in_first_column || y_name ne last_y_name ? y_tic_labels[tic] : ''
    set ytics add (tic_label y_tics[tic])
}
last_y_name = y_name
if (in_first_column) {
    set label literal(y_label) at screen across(narrow ? 12 : 16), down(panel_top + panel_height(columns) / 2) center \
        rotate by 90 noenhanced textcolor rgb ink
}

set style arrow 1 nohead back linecolor rgb faint_ink linewidth 1 dashtype 3
do for [mark = 1:mark_count] {
    mark_x = mark_xs[mark]
    mark_y = mark_ys[mark]
    if (kinds[mark] == 0 && mark_y > y_low && mark_y < y_high) {
        set arrow from graph 0, first mark_y to graph 1, first mark_y arrowstyle 1
        # Beside two bars, only the gap between them has room.
        mark_end = shape == 1 && curve_count == 2 ? 0.5 + 28.0 / panel_width : 1
        set label literal(mark_labels[mark]) at graph mark_end, first mark_y right offset 0, 0.5 \
            noenhanced textcolor rgb faint_ink font font(11)
    }
    if (kinds[mark] == 1 && shape == 0) {
        set arrow from first mark_x, graph 0 to first mark_x, graph 1 arrowstyle 1
        set label literal(mark_labels[mark]) at first mark_x, graph 0 right offset -0.5, 0.6 \
            noenhanced textcolor rgb faint_ink font font(11)
    }
    # A plateau's label keeps clear of the panel's right edge.
    if (kinds[mark] == 2 && shape == 0) {
        if (x_log && log(x_high / mark_x) / log(x_high / x_low) * panel_width < 3.6 * strlen(mark_labels[mark])) {
            set label literal(mark_labels[mark]) at graph 1, first mark_y right offset 0, 0.8 front noenhanced textcolor rgb ink
        } else {
            set label literal(mark_labels[mark]) at first mark_x, mark_y center offset 0, 0.8 front noenhanced textcolor rgb ink
        }
    }
    if (kinds[mark] == 3 && shape == 0) {
        set label literal(mark_labels[mark]) at first mark_x, mark_y right offset -1, 0.3 front noenhanced textcolor rgb ink
    }
}

load shape == 1 ? 'plots/bars.gp' : 'plots/curves.gp'
unset label
unset arrow
unset object
