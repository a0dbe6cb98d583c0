format_version: 3
game: Acrobot-v1
