"""The lessons' equations, in mathtext. The paper's are shortened by leaving out the person r."""

JET = r"\mathbf{j}(\mathbf{x}) = [f_1(\mathbf{x}), \ldots, f_M(\mathbf{x})]^T"
DILATION = r"\max_{\|\mathbf{z}\| \leq \sigma}\ f(\mathbf{x} + \mathbf{z})"
EROSION = r"\min_{\|\mathbf{z}\| \leq \sigma}\ f(\mathbf{x} + \mathbf{z})"
JET_COST = r"C_f = \|\mathbf{j}(\mathbf{x}_r^l) - \mathbf{j}(\mathbf{x}_t^l)\|"
PLACEMENT = r"\mathbf{x}_t^l = \mathbf{x}_r^l + \mathbf{s} + \boldsymbol{\delta}_l"
FREEDOM = r"\|\boldsymbol{\delta}_l\| \leq \delta_{\max}"
DISTANCE = (
    r"D_t = \sum_{l \in \mathcal{V}} C_f(\mathbf{j}(\mathbf{x}_t^l), \mathbf{j}(\mathbf{x}_r^l))"
)
NODE_COST = r"c_t^l = \|\mathbf{j}(\mathbf{x}_t^l) - \mathbf{m}(\mathcal{F}_C^{\,l})\|^2"
POWER = r"p_2^l = \dfrac{\mathrm{mean\ impostor}\ c_t^l}{\mathrm{mean\ genuine}\ c_t^l}"
ENERGY = r"E_g = \dfrac{1}{L} \sum_{l=1}^{L} p^l"
SPACING = r"\|\mathbf{x}_r^l - \mathbf{x}_r^j\| \geq \Delta"
BEST_GRAPH = r"\hat{g} = \arg\max_g\ E_g"
STOP = r"|E_{g_{i+1}} - E_{g_i}| \leq \tau"
GAIN = (
    r"\mathrm{gain} = \dfrac{\mathrm{held\ out}\ E_{\mathrm{learned}}}"
    r"{\mathrm{held\ out}\ E_{\mathrm{rectangle}}}"
)
ACCEPT = r"\mathrm{accept\ if\ score} \geq T"
FAR = r"\mathrm{FAR} = \dfrac{\mathrm{impostors\ accepted}}{\mathrm{impostor\ claims}}"
FRR = r"\mathrm{FRR} = \dfrac{\mathrm{clients\ rejected}}{\mathrm{genuine\ claims}}"
EER = r"\mathrm{FAR}(T) = \mathrm{FRR}(T)"
