name: My support
currency: USD
timezone: UTC
guidance:
  - Keep replies short and friendly.

# Without `models`, Stepwell uses a provider whose key is in the environment, or else its small embedded model.
# models:
#   agent: {provider: openai, model: my-model, base_url: "${MODEL_URL}", api_key: "${MODEL_KEY}"}
