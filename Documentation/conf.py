# SPDX-License-Identifier: GPL-2.0
"""Sphinx's settings, for "make docs"."""

project = "coretap"

# Literal blocks are commands and their output, and "--" starts an option.
highlight_language = "none"
smartquotes = False

html_title = "coretap"
html_show_copyright = False
html_theme_options = {"page_width": "1100px"}
