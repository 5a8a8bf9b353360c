"""The option groups, and their conversion to the library's arguments.

A command takes a group as one parameter, which `expand_option_groups` turns into one option for each field.
"""
