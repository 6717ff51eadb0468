starts: {idle: 3d}
audience: member
procedure:
  main: [say: Are you still there?]
