# How every chart looks. Sizes are in pixels.
face = 'Arial'
font(size) = sprintf('%s,%g', face, size)
panel_height(columns) = narrow ? 210 : panel_count == 1 ? 340 : columns <= 2 ? 250 : columns == 3 ? 190 : 150

ink = 0x222222
faint_ink = 0x666666
grid_colour = 0xe6e6e6

# Variants have Okabe and Ito's colours, and GPUs Paul Tol's muted ones: both sets stay apart
# under colour blindness. Point shapes repeat the difference, filled for variants, open for GPUs.
array variant_colours[8] = \
    [0x222222, 0x0072b2, 0xd55e00, 0x009e73, 0xcc79a7, 0xe69f00, 0x56b4e9, 0x888888]
array gpu_colours[8] = \
    [0x332288, 0xcc6677, 0x117733, 0x999933, 0xaa4499, 0x44aa99, 0x882255, 0x88ccee]
array variant_points[7] = [7, 5, 9, 13, 11, 15, 7]
array gpu_points[7] = [6, 4, 8, 12, 10, 14, 1]

# Of a legend entry.
colour(entry) = curves_are_gpus ? gpu_colours[(slots[entry] - 1) % 8 + 1] \
                                : variant_colours[(slots[entry] - 1) % 8 + 1]
point(entry) = curves_are_gpus ? gpu_points[(slots[entry] - 1) % 7 + 1] \
                               : variant_points[(slots[entry] - 1) % 7 + 1]
dashes(entry) = roles[entry] eq 'reference' ? 2 : roles[entry] eq 'undefined' ? 3 : 1
line_width = 1.6
point_size(columns) = (columns == 1 && !narrow ? 0.6 : columns <= 2 ? 0.5 : 0.35) * (format eq 'png' ? 2.6 : 1)

set dashtype 2 (6, 3)
set dashtype 3 (2, 3)
set border 3 linecolor rgb faint_ink
set tics nomirror out scale 0.4, 0 textcolor rgb ink
set grid ytics linetype 1 linecolor rgb grid_colour
set pointintervalbox 0
unset key
