name: Spoke bike rental
currency: EUR
timezone: Europe/Amsterdam
audiences:
  member: customer.plan == "member"
