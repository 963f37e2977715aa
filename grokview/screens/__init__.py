"""The screens, each in a folder with its stylesheet, and the actions that they share.

Imports run one way: picker and changes, conversation, model_view, actions, preview, dialog, base,
keymap. To open a session against that order, a screen asks the app, through `places.py`.
A screen hands what happened in it to the screen beneath as its result.
"""
