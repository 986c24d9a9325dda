/** The providers that run prompts: how a model id starts, and the variable that holds the key. */
export const PROVIDERS = [
  { label: "OpenAI", prefix: "openai:", variable: "OPENAI_API_KEY" },
  { label: "Azure OpenAI", prefix: "azure:", variable: "AZURE_OPENAI_API_KEY" },
  {
    label: "Azure AI Inference",
    prefix: "azure_ai_inference:",
    variable: "AZURE_AI_INFERENCE_API_KEY",
  },
  { label: "Anthropic", prefix: "anthropic:", variable: "ANTHROPIC_API_KEY" },
  { label: "Google Gemini", prefix: "google:", variable: "GEMINI_API_KEY" },
  { label: "Ollama", prefix: "ollama:" },
];
