"""Sphinx's settings for the manual. `make docs` builds it."""

project = html_title = "ecosim"
copyright = "the ecosim developers"
extensions = ["myst_nb"]
html_theme = "furo"
html_copy_source = False
myst_heading_anchors = 3
nb_execution_mode = "off"  # scripts/manual.py has run them
python_maximum_signature_line_length = 100
toc_object_entries_show_parents = "hide"
