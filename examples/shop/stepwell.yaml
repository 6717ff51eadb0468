name: Fernhill Home
currency: USD
guidance:
  - Be brief and warm.
  - Say sorry once when something went wrong, and then get on with fixing it.
