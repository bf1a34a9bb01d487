# A single point of a sweep: a bar for each curve, with its interval and value.
set xrange [0.4:entry_count + 0.6]
unset xtics
# A bar's length means nothing on a log scale, so there it shrinks to a stem.
set boxwidth y_log ? 0.06 : entry_count < 3 ? 0.3 : 0.7
set errorbars 1.5
figure(value) = value >= 100 ? sprintf('%.0f', value) : sprintf('%.3g', value)

plot for [curve = 1:curve_count] data index curve_block(curve) using 1:3 notitle \
        with boxes fillcolor rgb colour(entries[curve]) \
        fillstyle transparent solid 0.55 noborder, \
    for [curve = 1:curve_count] data index curve_block(curve) using 1:3:4:5 notitle \
        with yerrorbars linecolor rgb colour(entries[curve]) pointtype point(entries[curve]) \
        pointsize point_size(columns), \
    for [curve = 1:curve_count] data index curve_block(curve) using 1:5:(figure($3)) notitle \
        with labels offset 0, 0.7 textcolor rgb ink font font(panel_width / entry_count < 30 ? 8 : 10)
