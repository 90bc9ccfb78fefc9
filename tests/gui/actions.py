"""Finding a menu entry as a user does."""


def action_named(window, text):
    return next(one for _, one in window.menus.actions() if one.text().replace("&", "") == text)
