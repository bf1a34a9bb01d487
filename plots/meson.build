# The scripts and styles are built into bench, so that it reports from any folder.
plot_assets = custom_target(
  'assets',
  input: files('bars.gp', 'chart.gp', 'curves.gp', 'heading.gp', 'page.css', 'panel.gp', 'style.gp'),
  output: 'assets.c',
  command: [find_program('python3'), files('embed.py'), '@OUTPUT@', '@INPUT@'],
)
