import torch
from torch_geometric.nn import GCNConv
from transformers import MixtralConfig, MixtralForCausalLM

torch.manual_seed(0)
config = MixtralConfig(vocab_size=100, hidden_size=64, intermediate_size=64, num_hidden_layers=2)
reader, graph = MixtralForCausalLM(config).model, GCNConv(64, 64)
texts, links = torch.randint(100, (50, 12)), torch.randint(50, (2, 200))

for _ in range(5):
    papers = reader(texts).last_hidden_state.mean(1)
    papers = graph(papers, links)
    cited = torch.zeros_like(papers)
    cited[links[1]] += papers[links[0]]
    cited.square().mean().backward()
