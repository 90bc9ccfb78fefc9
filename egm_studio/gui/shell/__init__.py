"""The window's frame: menus, panels, state and tasks."""
