models:
  agent: {provider: openai, model: mock, base_url: "${MOCK_URL}/v1", timeout: 10m}
audiences:
  owed: customer.owed > 0
webhooks:
  - {url: "${MOCK_URL}/hook", secret: "${HOOK_SECRET}", events: [replies]}
