trigger: the guest is in a hurry
procedure:
  main: [Book with @book_room.]
