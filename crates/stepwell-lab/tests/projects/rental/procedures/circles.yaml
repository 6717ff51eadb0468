trigger: the customer asks for a loop
procedure:
  main: [goto: again]
  again: [say: Round we go., goto: again]
