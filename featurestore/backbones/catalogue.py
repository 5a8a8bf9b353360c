"""The specification of every built-in backbone. This module imports no heavy dependency."""

from featurestore.backbones.specification import (
    CAFFE,
    IMAGENET,
    KERAS_APPLICATION_PREFIX,
    PLUS_MINUS_ONE,
    RAW_PIXELS,
    SIGLIP,
    Backbone,
    Channels,
    Weights,
)

# The source and hash of the tokeniser that all sizes of SigLIP 2 share.
SIGLIP_VOCABULARY = (
    "hf://google/siglip2-base-patch16-224@75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2",
    "sha256:61a7b147390c64585d6c3543dd6fc636906c9af3865a5548f27f31aee1d4c8e2",
)

_KERAS_HOST = "https://storage.googleapis.com"
_KERAS_FILE = "weights_tf_dim_ordering_tf_kernels_notop.h5"


def _create_keras_weights(application: str, path_prefix: str, md5: str) -> Weights:
    return _create_hosted_weights(application, f"{path_prefix}_{_KERAS_FILE}", md5, PLUS_MINUS_ONE)


def _create_efficientnet_weights(variant: int, md5: str) -> Weights:
    source = f"{_KERAS_HOST}/keras-applications/efficientnetb{variant}_notop.h5"
    return Weights(f"{KERAS_APPLICATION_PREFIX}EfficientNetB{variant}", source, f"md5:{md5}", *RAW_PIXELS)


def _create_hosted_weights(
    application: str, path: str, hex_digest: str, normalisation: tuple[Channels, Channels]
) -> Weights:
    source = f"{_KERAS_HOST}/tensorflow/keras-applications/{path}"
    algorithm = "md5" if len(hex_digest) == 32 else "sha256"
    return Weights(
        KERAS_APPLICATION_PREFIX + application, source, f"{algorithm}:{hex_digest}", *normalisation
    )


def _create_efficientnet(
    variant: int, *, size: int, width: int, gmacs: float, megabytes: float, md5: str
) -> Backbone:
    weights = _create_efficientnet_weights(variant, md5)
    return Backbone(
        f"efficientnet-b{variant}",
        size,
        width,
        gmacs,
        licence="Apache-2.0",
        weights=weights,
        megabytes=megabytes,
    )


def _create_vgg(depth: int, gmacs: float, megabytes: float, md5: str) -> Backbone:
    weights = _create_hosted_weights(f"VGG{depth}", f"vgg{depth}/vgg{depth}_{_KERAS_FILE}", md5, CAFFE)
    return Backbone(f"vgg{depth}", 224, 512, gmacs, licence="CC-BY-4.0", weights=weights, megabytes=megabytes)


def _create_efficientnet_v2(
    variant: str, *, size: int, width: int, gmacs: float, megabytes: float, md5: str
) -> Backbone:
    name = f"efficientnetv2-{variant}"
    application = f"EfficientNetV2{variant.upper()}"
    weights = _create_hosted_weights(application, f"efficientnet_v2/{name}_notop.h5", md5, RAW_PIXELS)
    return Backbone(name, size, width, gmacs, licence="Apache-2.0", weights=weights, megabytes=megabytes)


def _create_convnext(variant: str, width: int, gmacs: float, megabytes: float, sha256: str) -> Backbone:
    path = f"convnext/convnext_{variant}_notop.h5"
    weights = _create_hosted_weights(f"ConvNeXt{variant.title()}", path, sha256, RAW_PIXELS)
    return Backbone(
        f"convnext-{variant}", 224, width, gmacs, licence="MIT", weights=weights, megabytes=megabytes
    )


def _create_mobilenet_v3(variant: str, width: int, gmacs: float, megabytes: float, md5: str) -> Backbone:
    path = f"mobilenet_v3/weights_mobilenet_v3_{variant}_224_1.0_float_no_top_v2.h5"
    weights = _create_hosted_weights(f"MobileNetV3{variant.title()}", path, md5, RAW_PIXELS)
    return Backbone(
        f"mobilenetv3-{variant}",
        224,
        width,
        gmacs,
        licence="Apache-2.0",
        weights=weights,
        megabytes=megabytes,
    )


def _create_dinov2(
    variant: str, *, width: int, gmacs: float, megabytes: float, commit: str, sha256: str
) -> Backbone:
    return Backbone(
        name=f"dinov2-{variant}",
        size=224,
        width=width,
        gmacs=gmacs,
        licence="Apache-2.0",
        weights=Weights("dinov2", f"hf://facebook/dinov2-{variant}@{commit}", f"sha256:{sha256}", *IMAGENET),
        pooling="token+average",
        megabytes=megabytes,
        prior_rank=1,
    )


def _create_siglip2(
    variant: str,
    *,
    size: int,
    width: int,
    depth: int,
    gmacs: float,
    megabytes: float,
    commit: str,
    sha256: str,
) -> Backbone:
    source = f"hf://google/siglip2-{variant}-patch16-{size}@{commit}"
    return Backbone(
        name=f"siglip2-{variant}",
        size=size,
        width=width,
        gmacs=gmacs,
        licence="Apache-2.0",
        weights=Weights(SIGLIP, source, f"sha256:{sha256}", *PLUS_MINUS_ONE),
        pooling="attention",
        blocks=(depth * 3 // 4, depth),
        megabytes=megabytes,
        prior_rank=2,
    )


_BUILT_IN_BACKBONES = (
    Backbone(
        "resnet152v2",
        size=224,
        width=2048,
        gmacs=10.9,
        licence="BSD",
        weights=_create_keras_weights(
            "ResNet152V2", "resnet/resnet152v2", "ed17cf2e0169df9d443503ef94b23b33"
        ),
        megabytes=233,
    ),
    Backbone(
        "xception",
        size=299,
        width=2048,
        gmacs=8.4,
        licence="MIT",
        weights=_create_keras_weights("Xception", "xception/xception", "b0042744bf5b25fce3cb969f33bebb97"),
        min_size=71,
        megabytes=83,
    ),
    Backbone(
        "inception-resnet-v2",
        size=299,
        width=1536,
        gmacs=13.2,
        licence="Apache-2.0",
        weights=Weights(
            "inception_resnet",
            "hf://timm/inception_resnet_v2.tf_in1k@836b07d7d599da247de92f148c7a07fda18afced",
            "sha256:dbea26b13a5fc8351919fed6a94222c0577ce324b2765fd081a798f837ca9d72",
            *PLUS_MINUS_ONE,
        ),
        keras_layout=_create_keras_weights(
            "InceptionResNetV2", "inception_resnet_v2/inception_resnet_v2", "d19885ff4a710c122648d3b5c3b684e4"
        ),
        min_size=75,
        megabytes=217,
    ),
    Backbone(
        "efficientnet-b0",
        size=224,
        width=1280,
        gmacs=0.4,
        licence="Apache-2.0",
        weights=Weights(
            "efficientnet",
            "hf://timm/tf_efficientnet_b0.ns_jft_in1k@625afb926af7ee851c12bdfef4520d7b2ba679d5",
            "sha256:ca6fd4de70b4777557e7deca534935b5db289946d55c98c0b589c9c399771510",
            *IMAGENET,
        ),
        keras_layout=_create_efficientnet_weights(0, "50bc09e76180e00e4465e1a485ddc09d"),
        megabytes=16,
    ),
    _create_efficientnet(
        1, size=240, width=1280, gmacs=0.7, megabytes=26, md5="74c4e6b3e1f6a1eea24c589628592432"
    ),
    _create_efficientnet(
        2, size=260, width=1408, gmacs=1.0, megabytes=31, md5="111f8e2ac8aa800a7a99e3239f7bfb39"
    ),
    _create_efficientnet(
        3, size=300, width=1536, gmacs=1.8, megabytes=43, md5="af6d107764bb5b1abb91932881670226"
    ),
    _create_efficientnet(
        4, size=380, width=1792, gmacs=4.4, megabytes=71, md5="ebc24e6d6c33eaebbd558eafbeedf1ba"
    ),
    _create_efficientnet(
        5, size=456, width=2048, gmacs=10.3, megabytes=114, md5="38879255a25d3c92d5e44e04ae6cec6f"
    ),
    _create_efficientnet(
        6, size=528, width=2304, gmacs=19.1, megabytes=164, md5="9ecce42647a20130c1f39a5d4cb75743"
    ),
    _create_efficientnet(
        7, size=600, width=2560, gmacs=37.7, megabytes=256, md5="cbcfe4450ddf6f3ad90b1b398090fe4a"
    ),
    Backbone(
        "resnet50",
        size=224,
        width=2048,
        gmacs=4.1,
        licence="Apache-2.0",
        weights=Weights(
            "resnet",
            "hf://timm/resnet50.a1_in1k@767268603ca0cb0bfe326fa87277f19c419566ef",
            "sha256:773525d5821de224f8f30c33377b7a795d7863e08522698200d3217d3f2a41bb",
            *IMAGENET,
        ),
        megabytes=94,
    ),
    Backbone(
        "resnet18",
        size=224,
        width=512,
        gmacs=1.8,
        licence="Apache-2.0",
        weights=Weights(
            "resnet",
            "hf://timm/resnet18.a1_in1k@491b427b45c94c7fb0e78b5474cc919aff584bbf",
            "sha256:80c49dee3da4822c009c5a7fe591e9223c5a2cfcf95a4067ca4dfb5a7b89c612",
            *IMAGENET,
        ),
        megabytes=45,
    ),
    _create_dinov2(
        "small",
        width=768,
        gmacs=6.1,
        megabytes=87,
        commit="ed25f3a31f01632728cabb09d1542f84ab7b0056",
        sha256="ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1",
    ),
    _create_dinov2(
        "base",
        width=1536,
        gmacs=23.2,
        megabytes=343,
        commit="f9e44c814b77203eaa57a6bdbbd535f21ede1415",
        sha256="d73036b56966966d07975d696bde331762f37297e2f095de8cea0040c3aa0841",
    ),
    _create_dinov2(
        "large",
        width=2048,
        gmacs=81.0,
        megabytes=1213,
        commit="47b73eefe95e8d44ec3623f8890bd894b6ea2d6c",
        sha256="399fba97a95f22c36834418bc69373364a99af3a1153da1c0fb31db567c92e23",
    ),
    _create_siglip2(
        "base",
        size=224,
        width=768,
        depth=12,
        gmacs=17.6,
        megabytes=367,
        commit="75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2",
        sha256="612923381c76ec5a9bed335d1c48827e3f2e506ac31b044b63b2031fadee6a0b",
    ),
    _create_siglip2(
        "large",
        size=256,
        width=1024,
        depth=24,
        gmacs=81.0,
        megabytes=1256,
        commit="787800c8990e6f058423089178e718139608408c",
        sha256="fa34f822f016dbb167d8d0e3a8af99b5e199aa28573360d4295252b9ec418e2a",
    ),
    Backbone(
        "convnext-tiny-22k",
        size=224,
        width=768,
        gmacs=4.5,
        licence="Apache-2.0",
        weights=Weights(
            "convnext",
            "hf://timm/convnext_tiny.fb_in22k@342f2588bb2ea79d793d0712c9be16ec6ae0149a",
            "sha256:2b40f8d53b566a8c08c0c75f93ff5ac6fa33bd213afb27ee40766af7ffe5943b",
            *IMAGENET,
        ),
        megabytes=111,
        prior_rank=1,
    ),
    _create_vgg(16, gmacs=15.3, megabytes=59, md5="6d6bbae143d832006294945121d1f1fc"),
    _create_vgg(19, gmacs=19.5, megabytes=80, md5="253f8cb515780f3b799900260a226db6"),
    Backbone(
        "inception-v3",
        size=299,
        width=2048,
        gmacs=5.7,
        licence="Apache-2.0",
        weights=_create_keras_weights(
            "InceptionV3", "inception_v3/inception_v3", "bcbd6486424b2319ff4ef7d526e38f63"
        ),
        min_size=75,
        megabytes=87,
    ),
    _create_efficientnet_v2(
        "b0", size=224, width=1280, gmacs=0.7, megabytes=24, md5="893217f2bb855e2983157299931e43ff"
    ),
    _create_efficientnet_v2(
        "b1", size=240, width=1280, gmacs=1.2, megabytes=28, md5="0e80663031ca32d657f9caa404b6ec37"
    ),
    _create_efficientnet_v2(
        "b2", size=260, width=1408, gmacs=1.7, megabytes=35, md5="1dfe2e7a5d45b6632553a8961ea609eb"
    ),
    _create_efficientnet_v2(
        "b3", size=300, width=1536, gmacs=3.0, megabytes=52, md5="f6abf7b5849ac99a89b50dd3fd532856"
    ),
    _create_efficientnet_v2(
        "s", size=384, width=1280, gmacs=8.4, megabytes=81, md5="af0682fb74e8c54910f2d4393339c070"
    ),
    _create_efficientnet_v2(
        "m", size=480, width=1280, gmacs=24.6, megabytes=213, md5="1b8dc055df72dde80d614482840fe342"
    ),
    _create_convnext(
        "tiny",
        width=768,
        gmacs=4.5,
        megabytes=111,
        sha256="d547c096cabd03329d7be5562c5e14798aa39ed24b474157cef5e85ab9e49ef1",
    ),
    _create_convnext(
        "small",
        width=768,
        gmacs=8.7,
        megabytes=198,
        sha256="6fc8009faa2f00c1c1dfce59feea9b0745eb260a7dd11bee65c8e20843da6eab",
    ),
    _create_convnext(
        "base",
        width=1024,
        gmacs=15.4,
        megabytes=350,
        sha256="40a20c5548a5e9202f69735ecc06c990e6b7c9d2de39f0361e27baeb24cb7c45",
    ),
    _create_mobilenet_v3(
        "small", width=576, gmacs=0.06, megabytes=3.8, md5="d3e8ec802a04aa4fc771ee12a9a9b836"
    ),
    _create_mobilenet_v3(
        "large", width=960, gmacs=0.22, megabytes=12, md5="07fb09a5933dd0c8eaafa16978110389"
    ),
)
CATALOGUE = {backbone.name: backbone for backbone in _BUILT_IN_BACKBONES}

_CLASSIC_SET = ("resnet152v2", "xception", "inception-resnet-v2", "efficientnet-b0")
DEFAULT_SET = (*_CLASSIC_SET, "siglip2-base", "convnext-tiny-22k")
BACKBONE_SETS = {
    "default": DEFAULT_SET,
    "classic": _CLASSIC_SET,
    "quick": ("efficientnet-b0", "convnext-tiny-22k"),
}
# The order in which `fit` evaluates the members of a set: by how often each is the best, or improves on
# the ones before it.
BACKBONE_PRIORITY_ORDER = (
    "siglip2-base",
    "convnext-tiny-22k",
    "inception-resnet-v2",
    "efficientnet-b0",
    "xception",
    "resnet152v2",
)
