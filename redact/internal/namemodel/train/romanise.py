"""Japanese and Chinese names in Latin letters."""
import functools
import re

import wordlists

# In Wade-Giles, as Taiwanese passports have them, in pinyin, and as Hong Kong and Korea spell theirs.
CHINESE_SURNAMES = """Chen Lin Huang Chang Lee Li Wang Wu Liu Tsai Yang Hsu Cheng Hsieh Hung Kuo Chiu Tseng Liao Lai
Chou Yeh Su Chuang Chiang Lu Ho Hsiao Lo Kao Pan Chien Chu Chung Yu Peng Chan Shih Hu Shen Liang Chao Yen Ko Weng Wei
Sun Tai Fan Fang Sung Teng Tu Hou Fu Tsao Hsueh Ting Cho Ma Tung Tang Lan Yao Feng Zhang Zhao Zhou Xu Zhu Guo Gao Luo
Zheng Xie Han Deng Cao Zeng Xiao Tian Dong Yuan Cai Jiang Du Ye Ding Ren Cui Tan Wong Cheung Leung Lau Ng Lam Chow Yip
Kwok Lim Goh Ong Kim Choi Jung Kang Yoon""".split()
GIVEN_SYLLABLES = """An Chang Chao Chen Cheng Chi Chia Chiao Chieh Chien Chih Chin Ching Chiu Chu Chuan Chun Chung En
Fang Fen Feng Fu Han Hao Heng Hong Hsi Hsiang Hsiao Hsien Hsin Hsing Hsiu Hsuan Hsueh Hua Huan Hui Hung Jen Ju Jui Jung
Kai Kang Kuan Kuang Kun Kuo Lan Li Liang Lin Ling Lun Lung Mei Meng Min Ming Ning Pei Pin Ping Po Shan Shao Sheng Shih
Shu Ta Te Ting Tsung Tung Tzu Wan Wei Wen Ya Yao Yen Yi Ying Yu Yuan Yueh Yun Yung Xiao Xin Xuan Xiu Xiang Jia Jian Jie
Jing Jun Qiang Qing Qi Zhi Zhen Zhong Zi Yan Yong Tao Lei Bo Bin Dong Gang Guo Hai Rui Rong Ji Hyun Soo Woo""".split()

KANA = dict(zip(
    "アイウエオカキクケコサシスセソタチツテトナニヌネノハヒフヘホマミムメモヤユヨラリルレロワヲンガギグゲゴザジズゼゾダヂヅデドバビブベボパピプペポャュョッ",
    """a i u e o ka ki ku ke ko sa shi su se so ta chi tsu te to na ni nu ne no ha hi fu he ho ma mi mu me mo ya yu yo
    ra ri ru re ro wa o n ga gi gu ge go za ji zu ze zo da ji zu de do ba bi bu be bo pa pi pu pe po Ya Yu Yo Q"""
    .split(), strict=True))


def hepburn(katakana: str) -> str:
    """Spells a reading as passports do, without long vowels."""
    text = "".join(KANA[char] for char in katakana)
    text = re.sub("(sh|ch|j)iY", r"\1", text).replace("iY", "y")
    text = re.sub("Q(.?)", lambda match: match[1].replace("c", "t") + match[1], text)
    return re.sub("o[ou](?!e)", "o", text).replace("uu", "u").title()


@functools.cache
def japanese(kind: str) -> list[str]:
    """Returns IPAdic's family names (姓) or given names (名)."""
    readings = {row[11] for row in wordlists.ipadic()
                if row[6] == "人名" and row[7] == kind and row[0] != row[11] and set(row[11]) <= KANA.keys()}
    return sorted({name for name in map(hepburn, readings) if len(name) > 2})
