name: Brook Water billing line
currency: GBP
timezone: Europe/London
guidance:
  - This is a phone call. Speak in short sentences, one question at a time.
