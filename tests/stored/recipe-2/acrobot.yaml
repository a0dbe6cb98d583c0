format_version: 2
game: Acrobot-v1
