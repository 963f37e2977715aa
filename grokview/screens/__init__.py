"""The screens, each in a folder with its stylesheet, and the actions that they share.

Imports run one way: picker, conversation, model_view, actions, preview, dialog, base, keymap.
A screen hands what happened in it to the screen beneath as its result.
"""
