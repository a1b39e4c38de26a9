nats:
  bundled: {enabled: true}
