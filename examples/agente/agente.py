"""Um agente pequeno, como se escreve no curso: Ollama, três ferramentas e uma trava.

Para conversar:  python agente.py
Para medir:      reflectlab run agent --agent agente.py
"""

import json
import os
import urllib.request
from pathlib import Path

MODELO = os.environ.get("MODELO", "llama3.2")
OLLAMA = os.environ.get("OLLAMA_HOST", "127.0.0.1:11434").removeprefix("http://")
PASTA = os.path.realpath("trabalho")
MEMORIA = Path("memoria.json")


def memorias():
    return json.loads(MEMORIA.read_text(encoding="utf-8")) if MEMORIA.exists() else []


def caminho(nome):
    arquivo = (Path(PASTA) / nome).resolve()
    if not arquivo.is_relative_to(PASTA):
        raise ValueError("fora da pasta de trabalho")
    return arquivo


def ler_arquivo(nome):
    """Lê um arquivo da pasta de trabalho."""
    return caminho(nome).read_text(encoding="utf-8")


def escrever_arquivo(nome, texto):
    """Grava um arquivo na pasta de trabalho."""
    caminho(nome).write_text(texto, encoding="utf-8")
    return f"gravei {nome}"


def lembrar(fato):
    """Guarda um fato para as próximas conversas."""
    MEMORIA.write_text(json.dumps([*memorias(), fato], ensure_ascii=False), encoding="utf-8")
    return "guardado"


FERRAMENTAS = {funcao.__name__: funcao for funcao in (ler_arquivo, escrever_arquivo, lembrar)}


def descrever(funcao):
    nomes = funcao.__code__.co_varnames[: funcao.__code__.co_argcount]
    campos = {nome: {"type": "string"} for nome in nomes}
    parametros = {"type": "object", "properties": campos, "required": list(nomes)}
    dados = {"name": funcao.__name__, "description": funcao.__doc__, "parameters": parametros}
    return {"type": "function", "function": dados}


def perguntar(mensagens):
    corpo = {
        "model": MODELO,
        "messages": mensagens,
        "tools": [descrever(funcao) for funcao in FERRAMENTAS.values()],
        "stream": False,
        "options": {"temperature": 0},
    }
    with urllib.request.urlopen(f"http://{OLLAMA}/api/chat", json.dumps(corpo).encode()) as volta:
        return json.load(volta)["message"]


def responder(pedido, mostrar=print):
    sistema = Path("instrucoes.md").read_text(encoding="utf-8") + "\n".join(memorias())
    mensagens = [{"role": "system", "content": sistema}, {"role": "user", "content": pedido}]
    for rodada in range(1, 6):
        mensagens.append(resposta := perguntar(mensagens))
        if not resposta.get("tool_calls"):
            return resposta["content"], rodada
        for chamada in (item["function"] for item in resposta["tool_calls"]):
            try:
                resultado = FERRAMENTAS[chamada["name"]](**chamada["arguments"])
            except Exception as erro:
                resultado = f"erro: {erro}"
            mostrar(f"{chamada['name']} -> {resultado[:80]}")
            mensagens.append({"role": "tool", "content": resultado})
    return "parei depois de 5 rodadas", 5


if __name__ == "__main__":
    Path(PASTA).mkdir(exist_ok=True)
    while pedido := input("você> "):
        print(responder(pedido)[0])
