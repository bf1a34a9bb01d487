# Draws one chart of a report. In the report's folder:
#
#     gnuplot -c plots/chart.gp data/texture-search.tsv texture-search.svg
#
# The picture may be .svg, .png or .pdf. All text comes from the data file and is only ever held
# in variables, never parsed as a command or as markup.
data = ARG1
picture = ARG2
set encoding utf8
set datafile separator tab

# `stats` serves to copy a block of the data file into variables.
stats data index 'chart:' using (panel_count = int($1), columns = int($2), \
    entry_count = int($3), curves_are_gpus = int($4), title = strcol(5), subtitle = strcol(6), \
    chart_width = int($7), has_named_bars = int($8), has_curves = int($9), 0) nooutput
narrow = chart_width < 600
array slots[entry_count]
array roles[entry_count]
array names[entry_count]
stats data index 'legend:' \
    using (slots[int($1)] = int($2), roles[int($1)] = strcol(3), names[int($1)] = strcol(4), 0) nooutput
stats data index 'x axis:' using (x_log = int($1), x_low = $2, x_high = $3, x_slanted = int($4), \
    x_tic_count = int($5), x_label = strcol(6), 0) nooutput
array x_tics[x_tic_count + 1]
array x_tic_labels[x_tic_count + 1]
if (x_tic_count) {
    stats data index 'x tics:' \
        using (x_tics[int($1)] = $2, x_tic_labels[int($1)] = strcol(3), 0) nooutput
}

load 'plots/style.gp'

# The layout, in pixels from the top left.
left = narrow ? 66 : 78
right = narrow ? 10 : 24
gap = 40
legend_left = narrow ? 8 : left
legend_top = narrow ? -4 : 45 # a narrow chart leaves its title to the page
array entry_lefts[entry_count]
array entry_lines[entry_count]
legend_lines = 1
next_left = legend_left
longest_name = 0
do for [entry = 1:entry_count] {
    entry_width = 46 + 7.4 * strlen(names[entry])
    longest_name = strlen(names[entry]) > longest_name ? strlen(names[entry]) : longest_name
    if (next_left > legend_left && next_left + entry_width > chart_width) {
        legend_lines = legend_lines + 1
        next_left = legend_left
    }
    entry_lefts[entry] = next_left
    entry_lines[entry] = legend_lines
    next_left = next_left + entry_width
}
legend_lines = entry_count == 1 && !curves_are_gpus ? 0 : legend_lines
heading_height = legend_top + 11 + 19 * legend_lines
panel_width = (chart_width - left - right - gap * (columns - 1.0)) / columns
above_panel = 26
names_slanted = has_named_bars && (longest_name + 1) * 6.6 * entry_count > panel_width
below_axis = x_slanted ? 66 : x_tic_count ? 46 : 0
below_names = names_slanted ? 20 + 5.6 * longest_name : 28
row_height = above_panel + panel_height(columns) + (below_axis > below_names ? below_axis : below_names)
chart_height = heading_height + row_height * ((panel_count - 1) / columns + 1) + 4
across(pixels) = pixels / real(chart_width)
down(pixels) = 1 - pixels / real(chart_height)

format = picture[strlen(picture) - 2:*]
if (format eq 'png') {
    set terminal pngcairo size 2 * chart_width, 2 * chart_height noenhanced font font(12) \
        fontscale 1.5 linewidth 2 dashlength 2 background 'white'
} else {
    if (format eq 'pdf') {
        set terminal pdfcairo size chart_width / 96.0, chart_height / 96.0 noenhanced \
            font font(12) fontscale 0.5625 background 'white'
    } else {
        set terminal svg size chart_width, chart_height noenhanced font font(12) background 'white'
    }
}
set output picture

# gnuplot copies ]]> and &#x into an SVG as they are, and takes a tic's label for a format. So each
# text passes through one of these. Halving it keeps the recursion shallow.
replaced(text, old, new) = !strstrt(text, old) ? text : strlen(text) == 1 ? new : \
    replaced(text[1:strlen(text) / 2], old, new).replaced(text[strlen(text) / 2 + 1:*], old, new)
is_svg = format ne 'png' && format ne 'pdf'
literal(text) = is_svg ? replaced(replaced(text, '&', '&#x26;'), '>', '&#x3e;') : text
literal_tic(text) = replaced(literal(text), '%', is_svg ? '&#x25;' : '%%')

set multiplot
last_y_name = ''
load 'plots/heading.gp'
do for [panel = 1:panel_count] {
    load 'plots/panel.gp'
}
unset multiplot
