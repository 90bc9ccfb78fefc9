"""The lessons' equations. The paper's are shortened by leaving out the person r."""

from egm_studio.gui.lessons.slide import Equation

JET = Equation(r"\mathbf{j}(\mathbf{x}) = [f_1(\mathbf{x}), \ldots, f_M(\mathbf{x})]^T", 1)
DILATION = Equation(r"\max_{\|\mathbf{z}\| \leq \sigma}\ f(\mathbf{x} + \mathbf{z})")
EROSION = Equation(r"\min_{\|\mathbf{z}\| \leq \sigma}\ f(\mathbf{x} + \mathbf{z})")
JET_COST = Equation(r"C_f = \|\mathbf{j}(\mathbf{x}_r^l) - \mathbf{j}(\mathbf{x}_t^l)\|", 2)
PLACEMENT = Equation(r"\mathbf{x}_t^l = \mathbf{x}_r^l + \mathbf{s} + \boldsymbol{\delta}_l", 5)
DISTANCE = Equation(
    r"D_t = \sum_{l \in \mathcal{V}} C_f(\mathbf{j}(\mathbf{x}_t^l), \mathbf{j}(\mathbf{x}_r^l))", 5
)
POWER = Equation(r"p = \dfrac{\mathrm{mean\ impostor\ cost}}{\mathrm{mean\ genuine\ cost}}", 8)
GRAPH_POWER = Equation(r"E_g = \dfrac{1}{L} \sum_{l=1}^{L} p^l", 9)
STOP = Equation(r"|E_{g_{i+1}} - E_{g_i}| \leq \tau")
FAR = Equation(r"\mathrm{FAR} = \dfrac{\mathrm{false\ accepts}}{\mathrm{impostor\ claims}}")
FRR = Equation(r"\mathrm{FRR} = \dfrac{\mathrm{false\ rejects}}{\mathrm{genuine\ claims}}")
EER = Equation(r"\mathrm{FAR}(T) = \mathrm{FRR}(T)")
