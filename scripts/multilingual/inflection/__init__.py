"""How each language's common words inflect, from open dictionaries and the treebanks."""
