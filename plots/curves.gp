# A sweep: a line for each curve, on a band that shows its interval, or a group of bars at each x.
set xrange [x_low:x_high]
if (x_log) {
    set logscale x
}
set xtics norotate nomirror out scale 0.4, 0 offset 0, 0.3 textcolor rgb ink
set xtics ('' x_low 1)
if (x_slanted) {
    set xtics rotate by 60 right
}
do for [tic = 1:x_tic_count] {
    tic_label = literal_tic(x_tic_labels[tic])
    set xtics add (tic_label x_tics[tic])
}
set label literal(x_label) at screen across(panel_left + panel_width / 2), \
    down(panel_top + panel_height(columns) + below_axis - 12) center noenhanced textcolor rgb ink

if (shape == 2) {
    set boxwidth 0.72 / curve_count absolute
    plot for [curve = 1:curve_count] data index curve_block(curve) using 2:3 notitle \
            with boxes fillcolor rgb colour(entries[curve]) fillstyle solid 0.85 noborder, \
        for [curve = 1:curve_count] data index curve_block(curve) using 2:4:(0):($5 - $4) notitle \
            with vectors nohead linecolor rgb ink
} else {
    plot for [curve = 1:curve_count] data index curve_block(curve) using 2:4:5 notitle \
            with filledcurves fillcolor rgb colour(entries[curve]) \
            fillstyle transparent solid 0.2 noborder, \
        for [curve = 1:curve_count] data index curve_block(curve) using 2:3 notitle \
            with linespoints linecolor rgb colour(entries[curve]) linewidth line_width \
            dashtype dashes(entries[curve]) pointtype point(entries[curve]) pointsize point_size(columns)
}
