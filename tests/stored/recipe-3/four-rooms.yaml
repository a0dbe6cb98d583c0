format_version: 3
game: {id: playcall/FourRooms-v0, copies: 8}
