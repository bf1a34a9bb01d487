# A sweep: a line for each curve, on a band that shows its interval.
set xrange [x_low:x_high]
if (x_log) {
    set logscale x
}
set xtics nomirror out scale 0.4, 0 offset 0, 0.3 textcolor rgb ink
set xtics ('' x_low 1)
if (x_slanted) {
    set xtics rotate by 60 right
}
do for [tic = 1:x_tic_count] {
    tic_label = x_tic_labels[tic]
    set xtics add (tic_label x_tics[tic])
}
set label x_label at screen across(panel_left + panel_width / 2), \
    down(panel_top - above_panel + row_height - 12) center noenhanced textcolor rgb ink

# Each curve's points are a little smaller than the last's, so that curves that coincide all show.
shrinking(curve) = 1 + (curve_count - curve) * (curve_count > 4 ? 0.09 : 0.2)

plot for [curve = 1:curve_count] data index curve_block(curve) using 2:4:5 notitle \
        with filledcurves fillcolor rgb colour(entries[curve]) \
        fillstyle transparent solid 0.2 noborder, \
    for [curve = 1:curve_count] data index curve_block(curve) using 2:3 notitle \
        with linespoints linecolor rgb colour(entries[curve]) linewidth line_width \
        dashtype dashes(entries[curve]) pointtype point(entries[curve]) \
        pointsize point_size(columns) * shrinking(curve)
