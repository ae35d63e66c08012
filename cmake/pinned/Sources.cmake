# Unpacks each library's pinned source into SPRITECAST_SOURCES/NAME, unless it is there. They are
# the makers' releases, as kept by the Debian mirror that the variable SPRITECAST_MIRROR names.
# It also runs alone: cmake -DSPRITECAST_SOURCES=FOLDER -P Sources.cmake
function(pin name path sha256)
  set(folder ${SPRITECAST_SOURCES}/${name})
  if(EXISTS ${folder}/${sha256})
    return()
  elseif("$ENV{SPRITECAST_MIRROR}" STREQUAL "")
    message(FATAL_ERROR "To fetch ${name}, set SPRITECAST_MIRROR to the address of a Debian mirror.")
  endif()
  set(scratch ${folder}.part)
  file(REMOVE_RECURSE ${folder} ${scratch})
  string(REGEX REPLACE "/+$" "" mirror $ENV{SPRITECAST_MIRROR})
  file(DOWNLOAD ${mirror}/pool/main/${path} ${scratch}/archive STATUS status INACTIVITY_TIMEOUT 120)
  file(SHA256 ${scratch}/archive found)
  if(NOT status MATCHES "^0;")
    message(FATAL_ERROR "Cannot fetch ${path} from ${mirror}: ${status}")
  elseif(NOT found STREQUAL sha256)
    message(FATAL_ERROR "${path} from ${mirror} has the checksum ${found}, and not ${sha256}.")
  endif()
  file(ARCHIVE_EXTRACT INPUT ${scratch}/archive DESTINATION ${scratch}/top)
  if(path MATCHES "\\.deb$")
    file(ARCHIVE_EXTRACT INPUT ${scratch}/top/data.tar.xz DESTINATION ${folder} PATTERNS ${ARGN})
  else()
    file(GLOB top ${scratch}/top/*)
    file(RENAME ${top} ${folder})
  endif()
  file(REMOVE_RECURSE ${scratch})
  file(TOUCH ${folder}/${sha256})
endfunction()

pin(libuv libu/libuv1/libuv1_1.50.0.orig.tar.gz
    ec9de6ecf2a780fd2afb3b007947d2cd57c3bb17f3b9e721a66774980d35cd4d)
pin(msgpack-c m/msgpack-c/msgpack-c_4.0.0.orig.tar.gz
    420fe35e7572f2a168d17e660ef981a589c9cbe77faa25eb34a520e1fcc032c8)
pin(libspng libs/libspng/libspng_0.7.4.orig.tar.gz
    47ec02be6c0a6323044600a9221b049f63e1953faf816903e7383d4dc4234487)
pin(libjpeg-turbo libj/libjpeg-turbo/libjpeg-turbo_2.1.5.orig.tar.gz
    254f3642b04e309fee775123133c6464181addc150499561020312ec61c1bf7c)
pin(zlib z/zlib/zlib_1.3.dfsg+really1.3.1.orig.tar.gz
    60dd315c07f616887caa029408308a018ace66e3d142726a97db164b3b8f69fb)
pin(libdeflate libd/libdeflate/libdeflate_1.23.orig.tar.gz
    1ab18349b9fb0ce8a0ca4116bded725be7dcbfa709e19f6f983d99df1fb8b25f)
pin(zstd libz/libzstd/libzstd_1.5.7+dfsg.orig.tar.xz
    0c092ef267edce57ba7f3f2645c861f72eaf5e76273c6c3632869423464b90a5)
pin(xxhash x/xxhash/xxhash_0.8.3.orig.tar.gz
    aae608dfe8213dfd05d909a57718ef82f30722c392344583d3f39050c7f29a80)
pin(cglm c/cglm/cglm_0.9.6.orig.tar.gz
    be5e7d384561eb0fca59724a92b7fb44bf03e588a7eae5123a7d796002928184)
pin(stb libs/libstb/libstb_0.0~git20241109.5c20573+ds.orig.tar.xz
    a3a5820445a7dd063516bb542a5cd54ced8efc9c5a30bfbaae1bab6dec2c1a74)
pin(glfw g/glfw3/glfw3_3.4.orig.tar.gz
    c038d34200234d071fae9345bc455e4a8f2f544ab60150765d7704e08f3dac01)
# The font's source needs FontForge, so this one is Debian's build.
pin(dejavu f/fonts-dejavu/fonts-dejavu-core_2.37-8_all.deb
    86635b3d25b3655fc11cb3ecc3af59f0bf19643b02b94f2de48bd10253cdba12 */DejaVuSans.ttf */copyright)
