# The gnuplot scripts that `bench report` draws with.
