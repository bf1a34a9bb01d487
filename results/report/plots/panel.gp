# Draws the panel whose number is in `panel`: its frame and marks here, then one of two shapes.

# `stats` passes over what lies outside the ranges.
unset logscale
set xrange [*:*]
set yrange [*:*]
stats data index sprintf('panel %d:', panel) \
    using (curve_count = int($1), mark_count = int($2), bars = int($3), y_name = strcol(4), \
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
array uprights[mark_count + 1]
array marks[mark_count + 1]
array mark_labels[mark_count + 1]
if (mark_count) {
    stats data index sprintf('marks %d:', panel) \
        using (uprights[int($1)] = int($2), marks[int($1)] = $3, mark_labels[int($1)] = strcol(4), 0) nooutput
}

in_first_column = (panel - 1) % columns == 0
panel_left = left + ((panel - 1) % columns) * (panel_width + gap)
panel_top = heading_height + ((panel - 1) / columns) * row_height + above_panel
set lmargin at screen across(panel_left)
set rmargin at screen across(panel_left + panel_width)
set tmargin at screen down(panel_top)
set bmargin at screen down(panel_top + panel_height(columns))
set label panel_title at screen across(panel_left), down(panel_top - 10) noenhanced \
    textcolor rgb ink font fitted(panel_title, 12.5, panel_width)

set yrange [y_low:y_high]
if (y_log) {
    set logscale y
}
set ytics ('' y_low 1)
do for [tic = 1:y_tic_count] {
    tic_label = in_first_column ? y_tic_labels[tic] : ''
    set ytics add (tic_label y_tics[tic])
}
if (in_first_column) {
    set label y_label at screen across(16), down(panel_top + panel_height(columns) / 2) center \
        rotate by 90 noenhanced textcolor rgb ink
}

set style arrow 1 nohead back linecolor rgb faint_ink linewidth 1 dashtype 3
do for [mark = 1:mark_count] {
    if (uprights[mark]) {
        set arrow from first marks[mark], graph 0 to first marks[mark], graph 1 arrowstyle 1
        set label mark_labels[mark] at first marks[mark], graph 1 right offset -0.5, -0.4 \
            noenhanced textcolor rgb faint_ink font font(11)
    }
    if (!uprights[mark] && marks[mark] > y_low && marks[mark] < y_high) {
        set arrow from graph 0, first marks[mark] to graph 1, first marks[mark] arrowstyle 1
        set label mark_labels[mark] at graph 1, first marks[mark] right offset 0, 0.5 \
            noenhanced textcolor rgb faint_ink font font(11)
    }
}

if (curve_count == 0) {
    unset xtics
    set label 'not measured' at graph 0.5, 0.5 center textcolor rgb faint_ink
    plot [0:1] y_low linecolor rgb faint_ink
} else {
    load bars ? 'plots/bars.gp' : 'plots/curves.gp'
}
unset label
unset arrow
