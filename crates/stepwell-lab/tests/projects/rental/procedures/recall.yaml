starts: {event: bike.recalled}
procedure:
  main: [say: "Please bring back bike {{ event.data.bike }}."]
