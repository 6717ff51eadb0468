components:
  room-card: {description: A room., parameters: {room: {type: string}}}
  map: {description: A map.}
