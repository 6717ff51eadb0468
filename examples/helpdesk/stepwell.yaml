name: Fernlight help desk
guidance:
  - Answer in two or three plain sentences.
