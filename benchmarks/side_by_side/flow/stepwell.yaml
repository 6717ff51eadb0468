models:
  agent: {provider: openai, model: mock, base_url: "${MOCK_URL}/v1"}
