//! Drafts procedures and annotates prompts with a model, and checks the result in code.
