# A single point of a sweep: a named bar for each curve, with its interval and value.
set xrange [0.4:curve_count + 0.6]
set xtics norotate nomirror scale 0 offset 0, 0.3 textcolor rgb ink
set xtics ('' 0.4 1)
if (names_slanted) {
    set xtics rotate by 50 right
}
do for [curve = 1:curve_count] {
    tic_label = literal_tic(names[entries[curve]])
    set xtics add (tic_label curve)
}
set boxwidth curve_count < 3 ? 0.3 : 0.7
figure(value) = value >= 100 ? sprintf('%.0f', value) : sprintf('%.3g', value)

plot for [curve = 1:curve_count] data index curve_block(curve) using 2:3 notitle \
        with boxes fillcolor rgb colour(entries[curve]) \
        fillstyle solid 0.85 noborder, \
    for [curve = 1:curve_count] data index curve_block(curve) using 2:4:(0):($5 - $4) notitle \
        with vectors nohead linecolor rgb ink, \
    for [curve = 1:curve_count] data index curve_block(curve) using 2:5:(figure($3)) notitle \
        with labels offset 0, 0.7 textcolor rgb ink font font(panel_width / curve_count < 30 ? 8 : 10)
