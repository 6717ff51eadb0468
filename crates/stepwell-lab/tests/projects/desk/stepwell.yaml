components:
  room-card: {description: A room., parameters: {room: {type: string}}}
  map: {description: A map.}
timezone: Europe/Vienna
hours:
  mon-fri: [09:00-12:00, 13:00-17:00]
  holidays: [2027-03-15]
close_after: 1h
